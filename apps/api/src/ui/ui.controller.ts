import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { found } from '../http/index.js';
import { readBundle, type Bundle } from './bundle.js';

const ASSET = /^\/ui\/assets\/([^?]*)/;

/** Only the bundle's own files run, nothing leaves the origin, and no string can be turned into markup. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

/** Serves `apps/web`. Any path but an asset's gets the one page, which finds its own way from there. */
@Controller()
export class UiController {
  private bundle: Bundle | undefined;

  @Get()
  redirect(@Res() reply: FastifyReply): void {
    void reply.redirect('/ui', 302);
  }

  @Get(['ui', 'ui/*'])
  async serve(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    this.bundle ??= await readBundle();
    const asset = ASSET.exec(request.url)?.[1];
    const file = found(this.bundle.get(asset ?? 'index.html'), 'file');
    const zips = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(request.headers['accept-encoding'] ?? '');
    void reply
      .headers({
        'Content-Type': file.type,
        // A name with a hash in it never means other bytes.
        'Cache-Control': /-[A-Z0-9]{8}\./.test(asset ?? '') ? 'max-age=31536000, immutable' : 'no-cache',
        Vary: 'Accept-Encoding',
        ...(zips && { 'Content-Encoding': 'gzip' }),
        ...(asset === undefined && {
          'Content-Security-Policy': POLICY,
          'Cross-Origin-Opener-Policy': 'same-origin',
          'Referrer-Policy': 'same-origin',
        }),
      })
      .send(zips ? file.gzipped : file.bytes);
  }
}
