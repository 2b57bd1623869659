import { AsyncResource } from 'node:async_hooks';
import { setFlagsFromString } from 'node:v8';

type Callback = (...args: unknown[]) => unknown;

/** Makes the changes to Node itself that a process which runs services needs. They affect all code in the process. */
export function tuneProcess(): void {
  // Left alone on a large machine, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString('--heap-growing-percent=100');
  // V8 would take the objects of a batch for long-lived, and make later ones in the old heap, which costs most to collect.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // On a few busy cores, the threads of a young collection spend more time waiting for each other than they save.
  setFlagsFromString('--no-parallel-scavenge');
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
