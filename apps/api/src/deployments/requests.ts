import { lenient, type CommandOf } from '#libs/domain';
import { badRequest, type Asked } from '../http/index.js';
import { checkSame, flag, names, text } from '../wire/fields.js';

export const failBody = lenient({ DeploymentID: text });
export const promoteBody = lenient({ DeploymentID: text, All: flag, Groups: names });

export function promoteCommand(asked: Asked, deploymentId: string): CommandOf<'PromoteDeployment'> {
  const body = asked.body(promoteBody);
  if (!body.All && body.Groups.length === 0) throw badRequest('Set All, or name the Groups to promote');
  checkSame('DeploymentID', body.DeploymentID, deploymentId);
  return { type: 'PromoteDeployment', deploymentId, groups: body.All ? null : body.Groups };
}

export function failCommand(asked: Asked, deploymentId: string): CommandOf<'FailDeployment'> {
  checkSame('DeploymentID', asked.optionalBody(failBody).DeploymentID, deploymentId);
  return { type: 'FailDeployment', deploymentId };
}
