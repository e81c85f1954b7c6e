import { FilesController } from './files.controller.js';
import { MetaController } from './meta.controller.js';
import { TasksController } from './tasks.controller.js';
import { UsageController } from './usage.controller.js';

/** The routes under `client/`, which a node answers. */
export const clientControllers = [FilesController, MetaController, TasksController, UsageController];
