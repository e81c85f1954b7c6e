import type { Command } from 'commander';
import { applyNamespace, deleteNamespace, listNamespaces, showNamespace } from '../cluster/namespaces.js';
import { callApi, collectGarbage, listMembers } from '../cluster/operator.js';
import { showSchema, upgradeSchema } from '../cluster/schema.js';
import { listServices, showService } from '../cluster/services.js';
import { listEvaluations, showEvaluation } from '../evaluation/status.js';
import { oneOf } from '../flags/values.js';
import { ClientCommand, parsed } from '../program/client-command.js';

export function addServiceLookups(program: Command): void {
  const service = ClientCommand.under(program, 'service', 'Find services');
  service.verb('list', 'List the services').examples('service list').runs(listServices);
  service
    .verb('info <service>', "List a service's copies, and whether their checks pass")
    .alias('status')
    .examples('service info web')
    .runs(showService);
}

export function addEvalCommands(program: Command): void {
  const evaluation = ClientCommand.under(program, 'eval', "See the scheduler's decisions");
  evaluation
    .verb('list', 'List the evaluations, newest first')
    .option('--job <job>', 'only those of this job')
    .filters()
    .examples('eval list --job web')
    .runs(listEvaluations);
  evaluation
    .verb('status <eval>', 'Show what an evaluation placed, and what it could not')
    .examples('eval status 9b1c')
    .runs(showEvaluation);
}

export function addNamespaceCommands(program: Command): void {
  const namespace = ClientCommand.under(program, 'namespace', 'Manage namespaces');
  namespace.verb('list', 'List the namespaces').examples('namespace list').runs(listNamespaces);
  namespace
    .verb('status <namespace>', 'Show a namespace')
    .alias('inspect')
    .examples('namespace status ml')
    .runs(showNamespace);
  namespace
    .verb('apply <file>', 'Create or change a namespace, by its name or from a file in HCL or JSON')
    .usage('[options] <name|file>')
    .option('--description <text>', 'what it is for')
    .examples('namespace apply --description "Model training" ml', 'namespace apply ml.hcl')
    .runs(applyNamespace);
  namespace
    .verb('delete <namespace>', 'Delete a namespace that nothing uses')
    .examples('namespace delete ml')
    .runs(deleteNamespace);
}

export function addOperatorCommands(program: Command): void {
  const schema = ClientCommand.under(program, 'schema', 'Check and upgrade the stored formats');
  schema
    .verb('status', 'Show the format level, and the old versions that are still needed')
    .examples('schema status', 'schema status --verbose # every version')
    .runs(showSchema);
  schema
    .verb('upgrade', 'Raise the format level, and rewrite what is old. An older release cannot run afterwards.')
    .examples('schema upgrade # once every service and agent is new')
    .runs(upgradeSchema);

  ClientCommand.under(program, 'server', 'See the regions')
    .verb('members', 'List the regions, and whether each answers')
    .examples('server members')
    .runs(listMembers);
  ClientCommand.under(program, 'system', 'Collect garbage')
    .verb('gc', 'Collect finished jobs, allocations and nodes now')
    .examples('system gc')
    .runs(collectGarbage);
  ClientCommand.under(program, 'operator', 'Call any route of the API')
    .verb('api <path>', 'Call a route, with the address, token and certificates of the other commands')
    .option(
      '-X, --method <method>',
      'GET, or PUT if there is a body, unless given',
      parsed(oneOf(['GET', 'PUT', 'POST', 'DELETE'])),
    )
    .option('-d, --data <json>', 'the body; @FILE reads a file, and @- standard input')
    .examples(`operator api '/v1/replication?pretty'`, 'operator api -d @message.json /v1/inbox')
    .runs(callApi, false);
}
