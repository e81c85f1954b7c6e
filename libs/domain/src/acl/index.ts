export { Authorizer } from './authorizer.js';
export { refuseBootstrap } from './decide.js';
export { authorizerOf, concernsAccess, isBootstrapped, liveToken, policiesOf, roleNamed, rolesOf } from './lookup.js';
export { ANONYMOUS_POLICY, type AclCommand, type Policy, type Role, type Token } from './model.js';
export { mayCommand, mayExec, mayMountVolumes, signedBy } from './permissions.js';
export * from './rules.js';
