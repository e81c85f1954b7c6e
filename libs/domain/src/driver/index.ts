export type { DriverContext } from '../task/environment.js';
export { containerLaunch, fillerOf, processLaunch, type ContainerLaunch } from '../task/launch.js';
export * from './allowances.js';
export type { DockerConfig, DockerMount } from './docker-config.js';
export * from './image.js';
export type { ExecConfig } from './process-config.js';
export * from './view.js';
