import { Module, type DynamicModule } from '@nestjs/common';
import { Reads, Writes } from './access/index.js';
import { AllocationsController } from './allocations/allocations.controller.js';
import { SearchController } from './cluster/search.controller.js';
import { Server } from './cluster/server.js';
import { StatusController } from './cluster/status.controller.js';
import { SystemController } from './cluster/system.controller.js';
import { DeploymentsController } from './deployments/deployments.controller.js';
import { DrainsController } from './drains/drains.controller.js';
import { RebalancesController } from './drains/rebalances.controller.js';
import { EvaluationsController } from './evaluations/evaluations.controller.js';
import { FleetController } from './fleet/fleet.controller.js';
import { JobReadsController } from './jobs/job-reads.controller.js';
import { JobWritesController } from './jobs/job-writes.controller.js';
import { NamespacesController } from './namespaces/namespaces.controller.js';
import { NodesController } from './nodes/nodes.controller.js';
import { PoolsController } from './pools/pools.controller.js';
import { Federation, ReplicationController, SharedWrites } from './regions/index.js';
import { ServicesController } from './services/services.controller.js';

interface Parts {
  readonly reads: Reads;
  readonly writes: Writes;
  readonly sharedWrites: SharedWrites;
  readonly federation: Federation;
  readonly server: Server;
  readonly agents: DynamicModule;
}

@Module({
  controllers: [
    AllocationsController,
    DeploymentsController,
    DrainsController,
    EvaluationsController,
    FleetController,
    JobReadsController,
    JobWritesController,
    NamespacesController,
    NodesController,
    PoolsController,
    RebalancesController,
    ReplicationController,
    SearchController,
    ServicesController,
    StatusController,
    SystemController,
  ],
})
export class ApiModule {
  static register(parts: Parts): DynamicModule {
    return {
      module: ApiModule,
      imports: [parts.agents],
      providers: [
        { provide: Reads, useValue: parts.reads },
        { provide: Writes, useValue: parts.writes },
        { provide: SharedWrites, useValue: parts.sharedWrites },
        { provide: Federation, useValue: parts.federation },
        { provide: Server, useValue: parts.server },
      ],
    };
  }
}
