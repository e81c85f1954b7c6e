import { Controller, Put } from '@nestjs/common';
import { lenient } from '#libs/domain';
import type { JsonObject } from '#libs/jobspec';
import { badRequest, Call, Incoming } from '../http/index.js';
import { flag, text } from '../wire/fields.js';

export const parseBody = lenient({ JobHCL: text, Variables: text, Canonicalize: flag });

@Controller('v1')
export class ParseController {
  /** The parser is given neither this machine's files nor its environment. */
  @Put('jobs/parse')
  async parse(@Incoming() call: Call): Promise<JsonObject> {
    const { JobHCL, Variables, Canonicalize } = call.body(parseBody);
    if (JobHCL === '') throw badRequest("Job spec is empty: jobs/parse takes the job file's text as JobHCL");
    // Loaded on first use: the `nomad` CLI parses by itself, so most servers never need it.
    const { HclError, parseJobFile, Source } = await import('#libs/jobspec');
    const variables = { files: [new Source('variables.hcl', Variables)], allowUndeclared: true };
    try {
      return parseJobFile(new Source('input.hcl', JobHCL), { variables, canonicalize: Canonicalize }).job;
    } catch (error) {
      throw error instanceof HclError ? badRequest(`Failed to parse job: ${error.message}`) : error;
    }
  }
}
