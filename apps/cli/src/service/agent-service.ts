import type { RunningAgent } from '#apps/agent';
import type { DrainSpec } from '#libs/domain';
import type { Service } from './run-service.js';

export function agentService(agent: RunningAgent, shutdownDrain: DrainSpec | undefined): Service {
  return {
    assertReady(): void {
      if (!agent.status().isRegistered) throw new Error('Not ready: not connected to the API');
    },
    measure: (metrics) =>
      metrics.addGauges([
        {
          name: 'drover_agent_allocations',
          help: 'Allocations on this node that have not ended',
          read: () => agent.status().liveAllocations,
        },
      ]),
    beforeStop: async () => shutdownDrain && agent.drain(shutdownDrain),
  };
}
