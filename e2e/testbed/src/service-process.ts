import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { eventually } from './eventually';
import { freePort } from './free-port';

export const SERVICES = ['subscriptions', 'fanout', 'dispatcher', 'history'] as const;
export type Service = (typeof SERVICES)[number];
export type Env = Readonly<Record<string, string | undefined>>;

/** One `aviso serve`, from the built code. It keeps its ports and its output across restarts. */
export class ServiceProcess {
  /** Every line of stdout and stderr. */
  readonly output: string[] = [];
  private child: ChildProcess | undefined;
  private closed: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly services: readonly Service[],
    private env: Env,
    readonly httpPort: number,
    readonly grpcPort: number,
    private readonly checkout: string,
  ) {}

  /** `checkout` is the root of a built checkout. By default it is the one that tests and measurements run from. */
  static async prepare(services: readonly Service[], env: Env, checkout = '.'): Promise<ServiceProcess> {
    return new ServiceProcess(services, env, await freePort(), await freePort(), checkout);
  }

  get url(): string {
    return `http://127.0.0.1:${this.httpPort}`;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get running(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  /** The lines of output that are JSON, parsed. */
  get logs(): Record<string, unknown>[] {
    return this.output.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  /** Starts it without waiting. `env` is laid over what it had before. */
  spawn(env: Env = {}): void {
    this.env = { ...this.env, ...env };
    const ports = { AVISO_HTTP_PORT: `${this.httpPort}`, AVISO_GRPC_PORT: `${this.grpcPort}` };
    const child = spawn(
      process.execPath,
      [resolve(this.checkout, 'bin/aviso.js'), 'serve', ...this.services],
      {
        env: { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE, ...this.env, ...ports },
        stdio: ['ignore', 'pipe', 'pipe'],
      },
    );
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => this.output.push(line));
    }
    this.child = child;
    this.closed = once(child, 'close');
  }

  async start(env: Env = {}): Promise<void> {
    this.spawn(env);
    await this.ready();
  }

  async isReady(): Promise<boolean> {
    return fetch(`${this.url}/readyz`, { signal: AbortSignal.timeout(5_000) }).then(
      async (response) => (await response.arrayBuffer(), response.ok),
      () => false,
    );
  }

  async ready(): Promise<void> {
    await eventually(
      async () => {
        if (this.running && !(await this.isReady())) throw this.failure('is not ready');
      },
      { timeoutMs: 100_000, intervalMs: 200 },
    );
    if (!this.running) {
      await this.closed;
      throw this.failure('has exited');
    }
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  /** Gives the exit code, which is null if the signal itself ended the process. */
  async stop(signal: 'SIGTERM' | 'SIGINT' | 'SIGKILL' = 'SIGTERM'): Promise<number | null> {
    this.signal(signal);
    // A frozen process handles no signal until it runs again.
    this.signal('SIGCONT');
    await this.closed;
    return this.child?.exitCode ?? null;
  }

  async restart(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM', env: Env = {}): Promise<void> {
    await this.stop(signal);
    await this.start(env);
  }

  /** Its warnings and errors, or else its last lines, under its name. */
  report(): string {
    const unusual = this.output.filter((line) => !/"level":("(trace|debug|info)"|[123]0)/.test(line));
    const lines = unusual.length > 0 ? unusual.slice(-30) : this.output.slice(-10);
    return [`--- ${this.services.join(' ')} (${this.url})`, ...lines].join('\n');
  }

  private failure(what: string): Error {
    return new Error(`A process ${what}.\n${this.report()}`);
  }
}
