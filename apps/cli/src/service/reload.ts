import type { Logger } from 'pino';
import type { TlsFiles } from '#libs/transport';
import { messageOf } from '#libs/errors';
import type { Lifetime } from './lifetime.js';

/** Open connections keep the certificates that they began with. */
export function reloadOnHangUp(lifetime: Lifetime, files: TlsFiles | undefined, logger: Logger): void {
  if (!files) return;
  lifetime.onReload(() => {
    try {
      files.reload();
      logger.info({ validTo: files.certificate?.validTo }, 'Reloaded the certificates');
    } catch (error) {
      logger.error({ reason: messageOf(error) }, 'Keeping the old certificates');
    }
  });
}
