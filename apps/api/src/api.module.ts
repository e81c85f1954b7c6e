import { Module, type DynamicModule } from '@nestjs/common';
import { Database, Projection } from '#libs/projections';
import { Reads, Writes } from './access/index.js';
import { AclModule } from './acl/acl.module.js';
import { AllocationsController } from './allocations/allocations.controller.js';
import { BackupModule } from './backup/backup.module.js';
import { SchedulerController } from './cluster/scheduler.controller.js';
import { SearchController } from './cluster/search.controller.js';
import { Server } from './cluster/server.js';
import { StatusController } from './cluster/status.controller.js';
import { SystemController } from './cluster/system.controller.js';
import { DeploymentsController } from './deployments/deployments.controller.js';
import { DrainsController } from './drains/drains.controller.js';
import { RebalancesController } from './drains/rebalances.controller.js';
import { EvaluationsController } from './evaluations/evaluations.controller.js';
import { FleetController } from './fleet/fleet.controller.js';
import { HistoryModule } from './history/history.module.js';
import { ImportModule } from './import/import.module.js';
import { InboxModule } from './inbox/inbox.module.js';
import { jobFileControllers } from './jobfiles/index.js';
import { JobReadsController } from './jobs/job-reads.controller.js';
import { JobWritesController } from './jobs/job-writes.controller.js';
import { LaunchesController } from './jobs/launches.controller.js';
import { TagsController } from './jobs/tags.controller.js';
import { MonitoringController } from './metrics/monitoring.controller.js';
import { NamespacesController } from './namespaces/namespaces.controller.js';
import { NodesController } from './nodes/nodes.controller.js';
import { OpenApiController } from './openapi/openapi.controller.js';
import { LOGGER, OPTIONS, REGION_LOG, type ApiOptions } from './options.js';
import { OverloadModule } from './overload/overload.module.js';
import { PoolsController } from './pools/pools.controller.js';
import { Federation, ReplicationController, SharedWrites } from './regions/index.js';
import { SchemaModule } from './schema/schema.module.js';
import { ServicesController } from './services/services.controller.js';
import { UiController } from './ui/ui.controller.js';
import { VariablesModule } from './variables/variables.module.js';

interface Parts {
  readonly options: ApiOptions;
  readonly database: Database;
  readonly projection: Projection;
  readonly reads: Reads;
  readonly writes: Writes;
  readonly sharedWrites: SharedWrites;
  readonly federation: Federation;
  readonly server: Server;
  readonly agents: DynamicModule;
}

@Module({
  imports: [
    AclModule,
    BackupModule,
    HistoryModule,
    ImportModule,
    InboxModule,
    OverloadModule,
    SchemaModule,
    VariablesModule,
  ],
  controllers: [
    AllocationsController,
    DeploymentsController,
    DrainsController,
    EvaluationsController,
    FleetController,
    ...jobFileControllers,
    JobReadsController,
    JobWritesController,
    LaunchesController,
    MonitoringController,
    NamespacesController,
    NodesController,
    OpenApiController,
    PoolsController,
    RebalancesController,
    ReplicationController,
    SchedulerController,
    SearchController,
    ServicesController,
    StatusController,
    SystemController,
    TagsController,
    UiController,
  ],
})
export class ApiModule {
  static register(parts: Parts): DynamicModule {
    const providers = [
      { provide: OPTIONS, useValue: parts.options },
      { provide: REGION_LOG, useValue: parts.options.log },
      { provide: LOGGER, useValue: parts.options.logger },
      { provide: Database, useValue: parts.database },
      { provide: Projection, useValue: parts.projection },
      { provide: Reads, useValue: parts.reads },
      { provide: Writes, useValue: parts.writes },
      { provide: SharedWrites, useValue: parts.sharedWrites },
      { provide: Federation, useValue: parts.federation },
      { provide: Server, useValue: parts.server },
    ];
    return { module: ApiModule, global: true, imports: [parts.agents], providers, exports: providers };
  }
}
