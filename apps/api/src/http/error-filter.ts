import { Catch, HttpException, NotFoundException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { FilterError } from '#libs/domain';
import { LogUnavailable, OutcomeUnknown, TooManyCommands } from '#libs/log';
import { ProjectionUnavailable, TooManyReads } from '#libs/projections';
import { HttpError } from './errors.js';
import { unknownRoute } from './unknown-route.js';

export function sendError(reply: FastifyReply, { status, message }: HttpError): void {
  void reply.status(status).type('text/plain; charset=utf-8').header('X-Content-Type-Options', 'nosniff').send(message);
}

/** Answers every error in plain text, as Nomad does. */
@Catch()
export class PlainTextErrors implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const http = host.switchToHttp();
    const reply = http.getResponse<FastifyReply>();
    const answer = this.explain(error, http.getRequest<FastifyRequest>());
    // A stream that has begun can only be cut.
    if (reply.raw.headersSent) reply.raw.destroy();
    else sendError(reply, answer);
  }

  private explain(error: unknown, { method, url }: FastifyRequest): HttpError {
    if (error instanceof HttpError) return error;
    if (error instanceof TooManyCommands || error instanceof TooManyReads) return new HttpError(429, error.message);
    if (error instanceof OutcomeUnknown) return new HttpError(504, error.message);
    if (error instanceof LogUnavailable || error instanceof ProjectionUnavailable)
      return new HttpError(503, error.message);
    if (error instanceof FilterError) return new HttpError(400, `Invalid filter: ${error.message}`);
    if (error instanceof NotFoundException) return unknownRoute(method, url);
    if (error instanceof HttpException) return new HttpError(error.getStatus(), error.message);
    this.logger.error({ err: error, method, url }, 'A request failed');
    return new HttpError(500, "Internal error; the API's log has the details");
  }
}
