import { AsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

type Callback = (...args: unknown[]) => unknown;

/** Makes the changes to Node itself that a process which runs services needs. They affect all code in the process. */
export function tuneProcess(): void {
  // Left alone on a large machine, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  // Node 24 lets 128 MB of dead buffers gather before a young collection, so whole invoices first bring on full collections,
  // several times a second. This flag lowers that to 32 MB. It is V8's own, and is set only where it has been measured.
  if (parseInt(process.versions.node) === 24) setFlagsFromString('--scavenger-max-new-space-capacity-mb=8');
  quickenAsyncBind();
}

/**
 * Replaces Node's `AsyncResource.prototype.bind`. Fastify calls it for every request that has a body, and Node's own adds
 * a deprecated property to each callback, which is slow. This one leaves that property out, and so saves a third of
 * fan-out's CPU on single events. docs/contribute/benchmarks.md has the measurement.
 */
export function quickenAsyncBind(): void {
  AsyncResource.prototype.bind = function (
    this: AsyncResource,
    callback: Callback,
    thisArg?: unknown,
  ): Callback {
    const run = (self: unknown, args: unknown[]): unknown =>
      this.runInAsyncScope(callback, thisArg ?? self, ...args);
    return function (this: unknown, ...args: unknown[]): unknown {
      return run(this, args);
    };
  } as AsyncResource['bind'];
}
