import type { TemplateSpec } from '#libs/domain';
import { messageOf } from '#libs/errors';
import type { ChangeScript, TemplateHost } from './host.js';

async function runScript(host: TemplateHost, script: ChangeScript): Promise<void> {
  const failure = await host.runScript(script).then(
    (exitCode) => (exitCode === 0 ? undefined : `it exited with code ${exitCode}`),
    (error: unknown) => messageOf(error),
  );
  if (failure === undefined) return host.note(`Template successfully ran script ${script.Command}`);
  const message = `Template failed to run script ${script.Command}: ${failure}`;
  if (script.FailOnError) host.fail(message);
  else host.note(message);
}

/** Tells the task that these templates have changed. A restart covers them all, and a signal is sent once. */
export async function applyChangeModes(host: TemplateHost, changed: readonly TemplateSpec[]): Promise<void> {
  const having = (mode: TemplateSpec['ChangeMode']): TemplateSpec[] =>
    changed.filter((each) => each.ChangeMode === mode);
  if (having('restart').length > 0) return host.restart('Template with change_mode restart re-rendered');
  for (const signal of new Set(having('signal').map(({ ChangeSignal }) => ChangeSignal))) {
    await host.signal(signal, 'Template re-rendered');
  }
  for (const { ChangeScript } of having('script')) if (ChangeScript) await runScript(host, ChangeScript);
}
