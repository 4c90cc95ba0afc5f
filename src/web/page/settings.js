// The theme and the language. Until the person chooses, they are the system's.

/** @param {string} name */
function stored(name) {
  try {
    return localStorage.getItem(`srelay.${name}`)
  } catch {
    // Storage is turned off, so a choice lasts as long as the page.
    return null
  }
}

export const settings = {
  theme: stored('theme'),
  lang: stored('lang') ?? (navigator.language.startsWith('zh') ? 'zh' : 'en'),
}

function apply() {
  document.documentElement.style.colorScheme = settings.theme ?? ''
  document.documentElement.lang = settings.lang === 'zh' ? 'zh-CN' : 'en'
}
apply()

/**
 * @param {keyof typeof settings} name
 * @param {string} value
 */
export function choose(name, value) {
  settings[name] = value
  apply()
  try {
    localStorage.setItem(`srelay.${name}`, value)
  } catch {
    // As above.
  }
}

export function toggleTheme() {
  const isDark = settings.theme ? settings.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  choose('theme', isDark ? 'light' : 'dark')
}
