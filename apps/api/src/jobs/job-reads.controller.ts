import { Controller, Get, Param } from '@nestjs/common';
import { identityOf, jobKey, versionKey } from '#libs/domain';
import { each, readPage, Reads, type Json } from '../access/index.js';
import { listAllocations } from '../allocations/queries.js';
import { deploymentShape } from '../deployments/shape.js';
import { evaluationShape } from '../evaluations/shape.js';
import { Call, found, Incoming } from '../http/index.js';
import { presentRegistrations } from '../services/queries.js';
import { listJobs, readCurrentVersion, readHistory, readJob, recordsOfJob } from './queries.js';
import { jobShape, scaleShape, submissionShape, summaryShape } from './shape.js';

@Controller('v1')
export class JobReadsController {
  constructor(private readonly reads: Reads) {}

  @Get('jobs')
  list(@Incoming() call: Call): Promise<Json> {
    return this.reads.stored(call, (reader) => listJobs(reader, call.query, call.listedNamespace));
  }

  @Get('job/:id')
  get(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.polled(call, async (reader) => {
      const job = await readJob(reader, { namespace: call.namespace, jobId });
      return jobShape(job, await readCurrentVersion(reader, job.row));
    });
  }

  @Get('job/:id/summary')
  summary(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.polled(call, async (reader) =>
      summaryShape(await readJob(reader, { namespace: call.namespace, jobId })),
    );
  }

  @Get('job/:id/versions')
  versions(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, (reader) => readHistory(reader, call.query, { namespace: call.namespace, jobId }));
  }

  @Get('job/:id/submission')
  submission(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { row: job } = await readJob(reader, { namespace: call.namespace, jobId });
      const key = versionKey(identityOf(job), call.query.whole('version') ?? job.version);
      const { row: version } = found(await reader.get('jobVersions', key), 'job source');
      return submissionShape(version, found(version.submission ?? undefined, 'job source'));
    });
  }

  @Get('job/:id/scale')
  scale(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { row: job } = await readJob(reader, { namespace: call.namespace, jobId });
      const allocations = await reader.list('allocations', { scope: ['job', jobKey(job)] });
      return scaleShape(
        job,
        await readCurrentVersion(reader, job),
        allocations.map(({ row }) => row),
      );
    });
  }

  @Get('job/:id/allocations')
  allocations(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { scope, belongs } = await recordsOfJob(reader, call.query, { namespace: call.namespace, jobId });
      return listAllocations(reader, call.query, {
        scope,
        keep: (alloc) => belongs(alloc) || alloc.imported !== undefined,
      });
    });
  }

  @Get('job/:id/evaluations')
  evaluations(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { scope, belongs } = await recordsOfJob(reader, call.query, { namespace: call.namespace, jobId });
      const present = each<'evaluations'>(({ row }) => (belongs(row) ? evaluationShape(row) : null));
      return readPage(reader, call.query, { table: 'evaluations', scope }, present);
    });
  }

  @Get('job/:id/deployments')
  deployments(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { scope, belongs } = await recordsOfJob(reader, call.query, { namespace: call.namespace, jobId });
      const present = each<'deployments'>((entry) => (belongs(entry.row) ? deploymentShape(entry) : null));
      return readPage(reader, call.query, { table: 'deployments', scope }, present);
    });
  }

  @Get('job/:id/deployment')
  latestDeployment(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const job = await reader.get('jobs', jobKey({ namespace: call.namespace, jobId }));
      const deployment = job?.row.deploymentId ? await reader.get('deployments', job.row.deploymentId) : undefined;
      return deployment ? deploymentShape(deployment) : null;
    });
  }

  @Get('job/:id/services')
  services(@Incoming() call: Call, @Param('id') jobId: string): Promise<Json> {
    return this.reads.stored(call, async (reader) => {
      const { row: job } = await readJob(reader, { namespace: call.namespace, jobId });
      return readPage(reader, call.query, { table: 'services', scope: ['job', jobKey(job)] }, (entries) =>
        presentRegistrations(reader, entries),
      );
    });
  }
}
