import { readFileSync } from 'node:fs';
import type { ServiceProcess } from '@aviso/testbed';

/** Linux's own high-water mark of resident memory, which unlike sampling misses no peak. */
export function peakMb({ pid }: ServiceProcess): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return (Number(/^VmHWM:\s+(\d+) kB$/m.exec(status)?.[1]) * 1024) / 1e6;
}
