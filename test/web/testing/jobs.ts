import { until, type Cluster } from '../../support/cluster.js';

/** A service that prints `$SAYS`, and is healthy as soon as it runs. */
export function jobFile(id: string, { count = 1, says = 'hello', memory = 32, canary = 0, group = '', job = '' } = {}) {
  return `job ${JSON.stringify(id)} {
  ${job}
  group "main" {
    count = ${count}
    ${group}
    update {
      canary           = ${canary}
      min_healthy_time = "1ms"
    }
    migrate { min_healthy_time = "1ms" }
    task "talk" {
      driver = "raw_exec"
      env { SAYS = ${JSON.stringify(says)} }
      config {
        command = "/bin/sh"
        args    = ["-c", "echo \\"$SAYS\\"; echo oops >&2; exec sleep 600"]
      }
      resources { memory = ${memory} }
    }
  }
}`;
}

export async function submit(cluster: Cluster, JobHCL: string): Promise<void> {
  const Job = await cluster.put('/v1/jobs/parse', { JobHCL });
  await cluster.put('/v1/jobs', { Job, Submission: { Source: JobHCL, Format: 'hcl2' } });
}

export async function deploy(cluster: Cluster, id: string, options: Parameters<typeof jobFile>[1] = {}): Promise<void> {
  await submit(cluster, jobFile(id, options));
  const route = `/v1/job/${encodeURIComponent(id)}/deployment`;
  await until(async () => (await cluster.get<{ Status: string }>(route)).Status === 'successful');
}

export async function nodeNamed(cluster: Cluster, name: string): Promise<string> {
  return (await cluster.nodes()).find(({ Name }) => Name === name)!.ID;
}
