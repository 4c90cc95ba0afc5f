// The projects that the server shows, as last heard.
/** @import { Notice, Project } from './types.js' */
import { api } from './api.js'
import { t } from './i18n.js'
import { notice } from './widgets.js'

export const known = { current: /** @type {string | null} */ (null), projects: /** @type {Project[]} */ ([]) }

export async function loadProjects() {
  const { current, projects } = await api('GET projects')
  Object.assign(known, { current, projects: projects.toSorted((a, b) => a.name.localeCompare(b.name) || a.root.localeCompare(b.root)) })
}

/** @param {string} id a project's, or `all` */
export const projectsIn = (id) => known.projects.filter((project) => id === 'all' || project.id === id)

/**
 * Its folder's name, and its path too if another project has that name.
 * @param {string} id
 */
export function projectName(id) {
  if (id === 'all') return t().allProjects
  const [project] = projectsIn(id)
  if (!project) return t().missingProject
  return known.projects.some((other) => other.name === project.name && other !== project) ? `${project.name} (${project.root})` : project.name
}

/** @param {Notice} about */
export const projectNotice = ({ project, message }) => notice(`${projectName(project)}: ${message}`)
