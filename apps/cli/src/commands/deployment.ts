import type { Command } from 'commander';
import {
  failDeployment,
  listDeployments,
  pauseDeployment,
  promoteDeployment,
  resumeDeployment,
  showDeployment,
} from '../deployment/deployments.js';
import { ClientCommand, repeated } from '../program/client-command.js';

export function addDeploymentCommands(program: Command): void {
  const deployment = ClientCommand.under(
    program,
    'deployment',
    "Follow and steer deployments. A job's name stands for its latest.",
  );
  deployment.verb('list', 'List them, newest first').filters().examples('deployment list').runs(listDeployments);
  deployment
    .verb('status [deployment]', 'Show what each copy waits for')
    .option('--monitor', 'follow it to its end, and fail if it does')
    .timesOut()
    .examples('deployment status web', 'deployment status --monitor 9b1c')
    .runs(showDeployment);
  deployment
    .verb('promote <deployment>', 'Promote its canaries, and follow it')
    .option('--group <name>', 'only those of this group; may be repeated', repeated)
    .follows()
    .examples('deployment promote web')
    .runs(promoteDeployment);
  deployment.verb('pause <deployment>', 'Hold it back').examples('deployment pause web').runs(pauseDeployment);
  deployment
    .verb('resume <deployment>', 'Let it go on, and follow it')
    .follows()
    .examples('deployment resume web')
    .runs(resumeDeployment);
  deployment
    .verb('fail <deployment>', 'Fail it. The job reverts if it has auto_revert.')
    .option('-d, --detach', 'accepted as in nomad; nothing is followed')
    .examples('deployment fail web')
    .runs(failDeployment);
}
