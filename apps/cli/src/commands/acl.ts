import type { Command } from 'commander';
import { applyPolicy, deletePolicy, listPolicies, showPolicy } from '../acl/policies.js';
import { deleteRole, listRoles, showRole, writeRole } from '../acl/roles.js';
import {
  bootstrap,
  createToken,
  deleteToken,
  listTokens,
  showOwnToken,
  showToken,
  updateToken,
} from '../acl/tokens.js';
import { durationMs, oneOf } from '../flags/values.js';
import { ClientCommand, parsed, repeated } from '../program/client-command.js';

function addPolicyVerbs(policy: ClientCommand): void {
  policy.verb('list', 'List the policies').examples('acl policy list').runs(listPolicies);
  policy.verb('info <policy>', "Show a policy's rules").examples('acl policy info deploy').runs(showPolicy);
  policy
    .verb('apply <policy> <file>', 'Create or replace a policy. - reads standard input.')
    .option('--description <text>', 'what it is for')
    .examples('acl policy apply deploy deploy.hcl')
    .runs(applyPolicy);
  policy.verb('delete <policy>', 'Delete a policy').examples('acl policy delete deploy').runs(deletePolicy);
}

function addRoleVerbs(role: ClientCommand): void {
  const withTerms = (command: ClientCommand): ClientCommand =>
    command
      .option('--name <name>', 'its name')
      .option('--description <text>', 'what it is for')
      .option('--policy <policy>', 'a policy that it grants; may be repeated', repeated);
  role.verb('list', 'List the roles').examples('acl role list').runs(listRoles);
  role.verb('info <role>', 'Show a role').examples('acl role info ops').runs(showRole);
  withTerms(role.verb('create', 'Create a role'))
    .examples('acl role create --name ops --policy deploy')
    .runs(writeRole);
  withTerms(role.verb('update <role>', 'Change a role. --policy replaces its policies.'))
    .examples('acl role update ops --policy deploy --policy nodes')
    .runs(writeRole);
  role.verb('delete <role>', 'Delete a role').examples('acl role delete ops').runs(deleteRole);
}

function addTokenVerbs(token: ClientCommand): void {
  const withTerms = (command: ClientCommand): ClientCommand =>
    command
      .option('--name <name>', 'its name, which history shows')
      .option('--type <type>', 'client or management', parsed(oneOf(['client', 'management'])))
      .option('--policy <policy>', 'a policy that it has; may be repeated', repeated)
      .option('--role-name <role>', 'a role that it has; may be repeated', repeated)
      .option('--role-id <id>', 'the same, by its ID', repeated);
  token.verb('list', 'List the tokens').examples('acl token list').runs(listTokens);
  token.verb('self', 'Show the token in use').examples('acl token self').runs(showOwnToken);
  token.verb('info <token>', 'Show a token').examples('acl token info ci').runs(showToken);
  withTerms(token.verb('create', 'Create a token, and show its secret once'))
    .option('--global', 'make it valid in every region')
    .option('--ttl <duration>', 'let it expire after this long', parsed(durationMs('1ms', '876000h')))
    .examples('acl token create --name ci --policy deploy --ttl 8h')
    .runs(createToken);
  withTerms(token.verb('update <token>', 'Change a token. --policy replaces its policies.'))
    .examples('acl token update ci --role-name ops')
    .runs(updateToken);
  token.verb('delete <token>', 'Delete a token').examples('acl token delete ci').runs(deleteToken);
}

export function addAclCommands(program: Command): void {
  const acl = ClientCommand.under(program, 'acl', 'Manage policies, roles and tokens');
  acl
    .verb('bootstrap [file]', 'Make the first management token. The file may hold a UUID to be its secret.')
    .examples('acl bootstrap')
    .runs(bootstrap);
  addPolicyVerbs(acl.verb('policy', 'Manage policies'));
  addRoleVerbs(acl.verb('role', 'Manage roles. Each is named by its name, or the start of its ID.'));
  addTokenVerbs(acl.verb('token', 'Manage tokens. Each is named by its name, or the start of its accessor.'));
}
