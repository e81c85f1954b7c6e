/** Longer than any wait that a test asks of a blocking query. */
const REQUEST_TIMEOUT_MS = 60_000;

export interface NodeStub {
  readonly ID: string;
  readonly Name: string;
  readonly Status: string;
  readonly NodePool: string;
  readonly Drain: boolean;
  readonly SchedulingEligibility: string;
}

export interface AllocStub {
  readonly ID: string;
  readonly Name: string;
  readonly NodeID: string;
  readonly NodeName: string;
  readonly TaskGroup: string;
  readonly JobVersion: number;
  readonly ClientStatus: string;
  readonly DesiredStatus: string;
  readonly DeploymentStatus: { Healthy: boolean | null; Canary: boolean } | null;
  readonly TaskStates: Record<string, { State: string; Restarts: number; StartedAt: string }> | null;
}

export interface ServiceCopy {
  readonly AllocID: string;
  readonly NodeID: string;
  readonly Address: string;
  readonly Port: number;
}

/** Paths start with `/v1/`. The JSON helpers throw, with the answer's text, on anything but 200. */
export class ApiClient {
  constructor(readonly url: string) {}

  request(path: string, init?: RequestInit): Promise<Response> {
    return fetch(this.url + path, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...init });
  }

  get<T>(path: string): Promise<T> {
    return this.json('GET', path);
  }

  put<T>(path: string, body?: unknown): Promise<T> {
    return this.json('PUT', path, body);
  }

  post<T>(path: string, body?: unknown): Promise<T> {
    return this.json('POST', path, body);
  }

  delete<T>(path: string): Promise<T> {
    return this.json('DELETE', path);
  }

  nodes(): Promise<NodeStub[]> {
    return this.get('/v1/nodes');
  }

  allocations(jobId: string): Promise<AllocStub[]> {
    return this.get(`/v1/job/${encodeURIComponent(jobId)}/allocations`);
  }

  service(name: string): Promise<ServiceCopy[]> {
    return this.get(`/v1/service/${encodeURIComponent(name)}`);
  }

  private async json<T>(method: string, path: string, body?: unknown): Promise<T> {
    const response = await this.request(path, { method, body: body === undefined ? undefined : JSON.stringify(body) });
    const text = await response.text();
    if (response.status !== 200) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return JSON.parse(text || 'null');
  }
}
