import { installAndBuildIfNeeded } from './checkout.mjs';

installAndBuildIfNeeded();
// In this very process, so that signals reach dev itself.
process.argv.splice(2, 0, 'dev', '--example');
await import('../bin/drover.js');
