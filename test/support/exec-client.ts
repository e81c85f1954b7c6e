import { once } from 'node:events';
import { WebSocket, type ClientOptions } from 'ws';

/** One `alloc exec`, spoken by hand. */
export class ExecClient {
  readonly output = { stdout: '', stderr: '' };
  exitCode: number | undefined;
  /** The close code and its reason. */
  readonly closed: Promise<[number, string]>;

  private constructor(readonly socket: WebSocket) {
    socket.on('message', (text: Buffer) => {
      const frame = JSON.parse(text.toString());
      for (const stream of ['stdout', 'stderr'] as const) this.output[stream] += atob(frame[stream]?.data ?? '');
      if (frame.exited) this.exitCode = frame.result.exit_code ?? 0;
    });
    this.closed = new Promise((resolve) => socket.on('close', (code, reason) => resolve([code, reason.toString()])));
  }

  /** Runs a shell script, or a list of words, in the task `t`. Rejects unless the API takes the WebSocket. */
  static async open(url: string, allocId: string, script: string | string[], more = {}, options?: ClientOptions) {
    const command = JSON.stringify(Array.isArray(script) ? script : ['sh', '-c', script]);
    const query = new URLSearchParams({ task: 't', command, ...more }).toString();
    const client = new ExecClient(new WebSocket(`${url}/v1/client/allocation/${allocId}/exec?${query}`, options));
    await once(client.socket, 'open');
    return client;
  }

  send(frame: object): void {
    this.socket.send(JSON.stringify(frame));
  }

  type(text: string, close = false): void {
    this.send({ stdin: { data: btoa(text), close } });
  }

  async result() {
    const [code, reason] = await this.closed;
    if (code !== 1000) throw new Error(`Closed with ${code}: ${reason}`);
    return { ...this.output, exitCode: this.exitCode };
  }
}
