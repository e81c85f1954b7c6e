import { Controller, Get, Put } from '@nestjs/common';
import { z } from 'zod';
import { timeOfDayMs } from '#libs/clock';
import { fleetStatus, parseFleet, planFleet, refuseUnforced, type Declaration, type State } from '#libs/domain';
import { Reads, Writes, type Json } from '../access/index.js';
import { accepted, badRequest, Call, Incoming, MAX_LISTED_ISSUES } from '../http/index.js';
import type { Wire } from '../wire/values.js';
import { fleetPlanShape, fleetShape } from './shape.js';

function declarationIn(call: Call): Declaration {
  const parsed = parseFleet(call.body(z.unknown()));
  if (!parsed.ok) throw badRequest(`Invalid fleet spec: ${parsed.errors.slice(0, MAX_LISTED_ISSUES).join('; ')}`);
  return parsed.declaration;
}

function describeFleet({ acl }: Call, state: State): Wire {
  return fleetShape(fleetStatus(state, Math.max(timeOfDayMs(), state.position.timeMs), acl.seesJob));
}

@Controller('v1/fleet')
export class FleetController {
  constructor(
    private readonly reads: Reads,
    private readonly writes: Writes,
  ) {}

  @Get()
  status(@Incoming() call: Call): Promise<Json> {
    return this.reads.live(call, (state) => describeFleet(call, state));
  }

  @Put()
  async apply(@Incoming() call: Call): Promise<string> {
    const force = call.query.flag('force');
    const declaration = declarationIn(call);
    // The writer's refusal would name jobs of every namespace.
    if (!force && !call.acl.isManagement) {
      const { objections } = await this.writes.inspect(call, (state, inputs) =>
        planFleet(state, declaration, inputs, call.acl.seesJob),
      );
      if (objections.length > 0) accepted(refuseUnforced(objections));
    }
    await this.writes.send(call, { type: 'ApplyFleet', declaration, force });
    return call.json(describeFleet(call, this.writes.state));
  }

  @Put('plan')
  plan(@Incoming() call: Call): Promise<string> {
    const declaration = declarationIn(call);
    return this.writes.inspect(call, (state, inputs) =>
      call.json(fleetPlanShape(planFleet(state, declaration, inputs, call.acl.seesJob))),
    );
  }
}
