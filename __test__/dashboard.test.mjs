// The dashboard, and the page of `context --html`, in real Chromium.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { after, test } from 'node:test'
import { pathToFileURL } from 'node:url'

import { lendModel } from '../scripts/model.mjs'
import { launch } from './support/chromium.mjs'
import { answer, dashboard, mockAnthropic, refusal } from './support/dashboard.mjs'
import { world } from './support/world.mjs'

const HOSTILE = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
const browser = await launch()
after(() => browser.close())

/** A test with a page. `open` starts the dashboard; an uncaught error, or a request that leaves it, is a failure. */
function inBrowser(name, options, body) {
  test(name, async (t) => {
    const w = world(t)
    const context = await browser.newContext({ permissions: ['clipboard-read', 'clipboard-write'], reducedMotion: 'reduce', ...options })
    const [page, faults] = [await context.newPage(), []]
    page.setDefaultTimeout(60_000)
    page.on('pageerror', (error) => faults.push(error.stack))
    let web
    const open = async (env) => {
      web = await dashboard(t, w.root, { env })
      page.on('request', (request) => request.url().startsWith(web.link.origin) || faults.push(request.url()))
      await page.goto(web.link.href)
      return web
    }
    const button = (label, within = page) => within.getByRole('button', { name: label, exact: true })
    const see = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor()
    const texts = (selector) => page.locator(selector).allTextContents()
    const go = (view) => page.locator(`nav [data-key=${view}]`).click()
    try {
      await body({ t, w, page, open, button, see, texts, go })
      assert.deepEqual(faults, [])
    } finally {
      await context.close()
      await web?.stop()
    }
  })
}

const isInView = (selector) => {
  const box = document.querySelector(selector)?.getBoundingClientRect()
  return box?.top > 0 && box.bottom < innerHeight
}

inBrowser('a line of the brief opens its source and is corrected there, by keyboard too', {}, async ({ w, page, open, button, see, texts }) => {
  w.talk('one', ['Which database?', 'Either would do.', 'We decided to use PostgreSQL for the orders.', 'Good.'])
  w.ours(['init'])
  w.ours(['record', 'Do refunds need approval?', '--kind', 'question'])
  const brief = () => w.ours(['brief', '--json']).json
  await open()
  await see('.line', 'PostgreSQL')
  assert.equal((await texts('.sheet .text')).join('\n'), brief().brief)

  for (const key of ['j', 'Enter']) await page.keyboard.press(key)
  await see('.message.sought mark', 'PostgreSQL')
  await button('Pin', page.locator('dialog')).click()
  await see('dialog .item', 'Pinned')
  assert.equal(brief().decisions[0].pinned, true)
  await page.keyboard.press('Escape')
  await see('.line a:focus', 'PostgreSQL')

  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key)
  await see('.line a:focus', 'refunds')
  assert.deepEqual(brief().decisions, [])
  await page.keyboard.press('u')
  await see('.line', 'PostgreSQL')
  await button('Resolve').click()
  await page.getByText('Retracted and resolved').click()
  await see('.fold .line', 'refunds')
  assert.deepEqual([brief().decisions.length, brief().unresolved], [1, []])
})

inBrowser('the timeline is live, and a chip opens the files with their drift', { timezoneId: 'Asia/Shanghai' }, async ({ w, page, open, button, see, texts, go }) => {
  const rows = [['cart.ts', 'source-code', 900], ['cart.test.js', 'test', 81], ['AGENTS.md', 'instructions', 120]]
  const files = rows.map(([name, category, lines]) => ({ path: name, role: 'read', category, lines, why: 'needed' }))
  for (const file of files) fs.writeFileSync(path.join(w.root, file.path), 'before')
  const snapshot = {
    session_shape: { files: 3, lines: 1101, dominant_categories: ['source-code', 'instructions'] },
    files,
    heavyweights: { biggest: [{ path: 'cart.ts', metric: 900, note: '' }], most_touched: [], stale: [] },
    category_totals: Object.fromEntries(rows.map((row) => row.slice(1))),
  }
  w.ours(['init'])
  await open()
  await see('.empty blockquote', 'holds no decision')
  await go('timeline')
  await see('.empty', 'No conversations yet')
  w.talk('one', ['Captured with no hook', 'Yes.'])
  await see('.row', 'Captured with no hook')
  w.ours(['deposit', '--title', 'Cart totals', '--context-snapshot', '-'], { input: JSON.stringify(snapshot) })
  await page.locator('.chip').hover()
  assert.deepEqual(await texts('.chip'), ['⌗ 3 files in context · ~1,101 lines · source-code, instructions'])
  await see('[role=tooltip]', 'Biggest file: cart.ts · 900 lines')
  await page.locator('.chart button[aria-label$="1 handoff"]').waitFor()

  await page.locator('.chip').click()
  await see('.drift', 'None of its files has changed')
  const paths = () => texts('td.path code')
  assert.deepEqual(await paths(), ['cart.ts', 'AGENTS.md', 'cart.test.js'])
  await button('File').click()
  assert.deepEqual(await paths(), ['AGENTS.md', 'cart.test.js', 'cart.ts'])
  await page.getByLabel('Filter files').fill('CART')
  fs.writeFileSync(path.join(w.root, 'cart.ts'), 'after')
  fs.rmSync(path.join(w.root, 'AGENTS.md'))
  await see('.drift', 'Gone')
  assert.deepEqual([await texts('.drift li'), await paths()], [['Changedcart.ts', 'GoneAGENTS.md'], ['cart.test.js', 'cart.ts']])
  await page.locator('.categories button', { hasText: 'test' }).click()
  assert.deepEqual(await paths(), ['cart.test.js'])
})

inBrowser('search in Chinese waits for the input method, and a hit expands in place', { locale: 'zh-CN', colorScheme: 'dark' }, async ({ w, page, open, button, see, texts }) => {
  w.talk('one', ['你好', '请讲。', '😀 登录接口很慢', '我来看看。', '谢谢'])
  w.ours(['init'])
  await open()
  await see('h1', '简报')
  const queries = new Set()
  page.on('request', (request) => request.url().includes('/api/search') && queries.add(new URL(request.url()).searchParams.get('q')))
  await page.keyboard.press('/')
  await see('.empty', '之前是怎么说的')
  const ime = await page.context().newCDPSession(page)
  await ime.send('Input.imeSetComposition', { text: "deng'lu", selectionStart: 7, selectionEnd: 7 })
  await page.waitForResponse(/api\/capture/)
  await page.waitForTimeout(300)
  await ime.send('Input.insertText', { text: '登录' })
  await see('.hit', '登录')
  assert.deepEqual([[...queries], await texts('.snippet mark')], [['登录'], ['登录']])

  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key)
  await see('.expansion .message.sought', '登录')
  assert.deepEqual(await texts('.expansion .body'), ['请讲。', '😀 登录接口很慢', '我来看看。'])
  await button('复制 ID').click()
  await see('.toast', '已复制')
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), w.ours(['search', '登录', '--json']).json.hits[0].sessionId)
  await button('归纳').click()
  await see('.synthesis', 'ANTHROPIC_API_KEY')
  await page.getByRole('radio', { name: '语义' }).check()
  await see('.notice', 'srelay semantic enable')

  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor)
  const dark = await background()
  await button('切换浅色与深色').click()
  await button('English').click()
  await page.reload()
  await see('.count', '1 result')
  assert.notEqual(await background(), dark)
})

inBrowser('where semantic search is on it is the default, and a project without it is named', {}, async ({ w, page, open, see, texts, go }) => {
  w.talk('auth', ['Authentication is really slow for everyone since Monday.'])
  w.talk('chart', ['The chart library draws its legend over the axis.'])
  w.ours(['init'], { cwd: w.repository('blog') })
  for (const args of [['init'], ['semantic', 'enable', '--model', lendModel(w.home)]]) w.ours(args)
  await open()
  await go('search')
  await page.locator('.field input').fill('登录很卡')
  await see('.hit', 'By meaning')
  assert.match((await texts('.hit .snippet'))[0], /Authentication/)
  await page.getByLabel('Project').selectOption('all')
  await see('.notice', 'semantic search is off there: blog')
  await page.getByRole('radio', { name: 'Keyword' }).check()
  await see('.empty', 'Nothing matches')
})

inBrowser('Synthesize sends on a click, shows a rate limit, and links its citations', {}, async ({ t, w, page, open, button, see, texts, go }) => {
  w.talk('one', ['We decided to use Redis for the cache.'])
  w.ours(['init'])
  const mock = await mockAnthropic(t, refusal(429, 'slow', { 'retry-after': '9' }), answer(`Redis [1], surely [4]. ${HOSTILE}`))
  await open(mock.env)
  await go('search')
  await page.locator('.field input').fill('redis')
  await button('Synthesize').click()
  await page.getByRole('radio', { name: 'Quick' }).check()
  await see('.synthesis', /1 excerpt .* to claude-haiku.* Nothing has been sent/)
  assert.equal(mock.received.length, 0)
  await button('Send').click()
  await see('.synthesis .notice', 'try again in 9 seconds')
  await button('Send').click()
  await see('.answer', HOSTILE)
  assert.deepEqual([await texts('.answer .citation'), mock.received.length], [['1', '?'], 2])
  await page.locator('.answer a').click()
  await see('dialog .message.sought mark', 'Redis')
})

inBrowser('hostile text stays text, and within a narrow window', { viewport: { width: 360, height: 700 } }, async ({ w, page, open, see, go }) => {
  w.talk('one', [`${HOSTILE} evil\u202Egnp.exe`, `${'W'.repeat(600_000)} needle`])
  w.ours(['init'])
  w.ours(['deposit', '--title', HOSTILE, '--handoff', 'W'.repeat(3000), '--decisions', `${HOSTILE} evil\u202Egnp.exe`])
  const isHarmless = async () => {
    const found = await page.evaluate(() => ({
      ran: window.ran,
      elements: document.querySelectorAll('body script, img[src=x]').length,
      reorders: document.body.textContent.includes('\u202E'),
      overflows: [document.documentElement, ...document.querySelectorAll('.scroller')].some((box) => box.scrollWidth > box.clientWidth),
    }))
    assert.deepEqual(found, { ran: undefined, elements: 0, reorders: false, overflows: false })
  }
  await open()
  await see('.line', `${HOSTILE} evil<U+202E>gnp.exe`).then(isHarmless)
  await go('timeline')
  await page.getByRole('link', { name: HOSTILE, exact: true }).click()
  await see('dialog .item', HOSTILE).then(isHarmless)
  await page.goBack()
  await go('search')
  await page.locator('.field input').fill('needle')
  await page.locator('.hit summary').click()
  await page.getByRole('link', { name: 'Open conversation' }).click()
  await page.waitForFunction(isInView, 'dialog mark')
  await isHarmless()
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = '<b>')), /TrustedHTML/)
})

inBrowser('5,000 messages are read a few pages at a time, and the text does not jump', {}, async ({ w, page, open, see, go }) => {
  w.talk('long', Array.from({ length: 5000 }, (_, n) => `Turn ${n + 1}; ${'and so on '.repeat((n * 37) % 90)}`))
  w.ours(['init'])
  await open()
  await go('timeline')
  await page.locator('a.title').click()
  await see('.message', 'Turn 1;')
  await page.keyboard.press('End')
  await see('.message', 'Turn 5000;')
  await page.getByLabel('Find in this conversation').fill('turn 2500;')
  await page.waitForFunction(isInView, '.message.sought mark')

  // Going up, pages of an unknown height arrive above what is being read.
  const jumps = await page.evaluate(async () => {
    const [scroller, found] = [document.querySelector('.transcript'), []]
    for (let step = 0; step < 40; step++) {
      const read = [...scroller.querySelectorAll('.message')].find((message) => message.getBoundingClientRect().top > 200)
      const before = read.getBoundingClientRect().top
      scroller.scrollTop -= 300
      await new Promise((resolve) => setTimeout(resolve, 60))
      found.push(Math.abs(read.getBoundingClientRect().top - before - 300))
    }
    return found.filter((jump) => jump > 2)
  })
  assert.deepEqual(jumps, [])
  assert.ok((await page.locator('.message').count()) <= 100)
})

inBrowser('each project shows its own, and a missing library, link or server is explained', {}, async ({ w, page, open, see, go }) => {
  const web = await open()
  await see('.empty', 'No project has memory yet')
  const blog = w.repository('blog')
  for (const [cwd, rule] of [[w.root, 'Use PostgreSQL'], [blog, 'Use Hugo']]) for (const args of [['init'], ['record', rule]]) w.ours(args, { cwd })
  await see('.row', 'Use Hugo')
  await go('brief')

  // The shop's brief arrives only after the person has moved on.
  let release
  const held = new Promise((resolve) => (release = resolve))
  const shop = new RegExp(`api/brief.*${await web.idOf(w.root)}`)
  await page.route(shop, (route) => held.then(() => route.continue()))
  await Promise.all([page.waitForRequest(shop), page.locator('.projects a', { hasText: '我的 shop' }).click()])
  await page.getByLabel('Project').selectOption({ label: 'blog' })
  await see('.line', 'Use Hugo')
  await Promise.all([page.waitForResponse(shop), release()])
  await page.waitForResponse(/api\/capture/)
  assert.doesNotMatch(await page.locator('main').textContent(), /PostgreSQL/)

  fs.rmSync(blog, { recursive: true, maxRetries: 20 })
  await see('[role=alert]', 'has been moved or has lost its library')
  await page.goto(web.link.origin)
  await see('.empty', 'This link does not open the dashboard')
  await page.goto(web.link.href)
  await see('.line', 'Use PostgreSQL')
  await web.stop()
  await see('.alerts', 'The dashboard has stopped')
})

inBrowser('the page of `context --html` sorts and filters', { viewport: { width: 360, height: 700 } }, async ({ w, page, button, texts }) => {
  const read = (name, lines) => {
    fs.writeFileSync(path.join(w.root, name), '\n'.repeat(lines))
    return w.record('assistant', [{ type: 'tool_use', id: name, name: 'Read', input: { file_path: path.join(w.root, name) } }])
  }
  w.append(w.transcript('one'), [w.record('user', HOSTILE), read('a.rs', 100), read('b\u202Egnp.js', 20), read('c.md', 3)])
  for (const args of [['init'], ['context', '--html', 'page.html']]) w.ours(args)
  await page.goto(pathToFileURL(path.join(w.root, 'page.html')).href)
  await button('Lines').click()
  assert.deepEqual(await texts('td code'), ['c.md', 'b\uFFFDgnp.js', 'a.rs'])
  await page.getByLabel('Filter files').fill('.RS')
  assert.deepEqual(await texts('td code:visible'), ['a.rs'])
  assert.deepEqual(await page.evaluate(() => [window.ran, document.documentElement.scrollWidth]), [undefined, 360])
})
