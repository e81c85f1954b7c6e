const NS_PER_MS = 1e6;
const MIN_HEALTHY_MS = 500;

export interface JobTraits {
  readonly id: string;
  readonly count: number;
  readonly config: object;
  readonly release?: number;
  readonly maxParallel?: number;
  readonly surge?: boolean;
  readonly system?: boolean;
}

export function jobOf({ id, count, config, release = 0, maxParallel = 1, surge, system }: JobTraits): object {
  const pace = { MaxParallel: maxParallel, HealthCheck: 'task_states', MinHealthyTime: MIN_HEALTHY_MS * NS_PER_MS };
  const task = {
    Name: 'task',
    Driver: 'raw_exec',
    Config: config,
    Env: { RELEASE: String(release) },
    Resources: { CPU: 10, MemoryMB: 16 },
  };
  const group = { Name: 'group', Count: count, Meta: surge ? { drover_surge: '1' } : {}, Tasks: [task] };
  return {
    ID: id,
    Name: id,
    Type: system ? 'system' : 'service',
    TaskGroups: [system ? group : { ...group, Update: pace, Migrate: pace }],
  };
}
