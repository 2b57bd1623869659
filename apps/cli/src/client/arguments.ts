import { open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { parseDurationMs, parseTimeMs } from '@aviso/contracts';
import { InvalidArgumentError } from 'commander';
import { explain, UsageError } from '../process/failure';

export const TIME_HELP = 'so long ago (2h), a local date (2026-10-12) or an RFC 3339 time';

/** Reads an address. One with no scheme, such as `localhost:3000/hook`, is taken as http. */
export function readHttpUrl(text: string, name: string): URL {
  const url = URL.parse(text.includes('://') ? text : `http://${text.trim()}`);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new UsageError(`${name} must be an http or https address, such as http://localhost:3000.`);
}

/** Gives the time in RFC 3339. */
export function parseTime(text: string): string {
  const agoMs = parseDurationMs(text);
  const isDate = parseTimeMs(`${text}T00:00:00Z`) !== undefined;
  const timeMs = isDate
    ? Date.parse(`${text.trim()}T00:00`)
    : agoMs === undefined
      ? parseTimeMs(text)
      : Date.now() - agoMs;
  if (timeMs !== undefined && timeMs >= 0) return new Date(timeMs).toISOString();
  throw new InvalidArgumentError(
    'It must be so long ago (30m, 2h, 7d), a date (2026-10-12), or a time with its offset (2026-10-12T10:15:00-06:00).',
  );
}

/** Gives a coming time in RFC 3339. A date means its end, so that a key still works on the day that was named. */
export function parseExpiry(text: string): string {
  const isDate = parseTimeMs(`${text.trim()}T00:00:00Z`) !== undefined;
  const time = new Date(
    isDate
      ? `${text.trim()}T23:59:59.999`
      : (parseTimeMs(text) ?? Date.now() + (parseDurationMs(text) ?? NaN)),
  );
  if (time.getTime() > Date.now()) return time.toISOString();
  throw new InvalidArgumentError(
    'It must be in the future: so long from now (12h, 90d), a date (2030-10-12), or a time with its offset (2030-10-12T10:15:00-06:00).',
  );
}

/** Refuses an empty value, as an unset shell variable gives. It would otherwise turn a filter off unnoticed. */
export function parseFilled(text: string): string {
  if (text.trim() !== '') return text;
  throw new InvalidArgumentError('It is empty.');
}

/** Trims an id. An empty one, as an unset shell variable gives, would otherwise name the whole list. */
export function readId(text: string): string {
  if (/^\.*$/.test(text.trim())) throw new UsageError('The id is empty.');
  return text.trim();
}

export function parseCount(text: string): number {
  if (/^\d{1,9}$/.test(text.trim()) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be a whole number, from 1.');
}

export function parseSeconds(text: string): number {
  const durationMs = parseDurationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (durationMs !== undefined) return Math.ceil(durationMs / 1000);
  throw new InvalidArgumentError('It must be a duration such as 30s, 5m or 1h.');
}

/** Reads a list that is given as `--events a,b`, as `--events a --events b`, or both. */
export function parseList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...(text.match(/[^\s,]+/g) ?? [])];
}

/** Opens a file, or standard input if the name is `-` or is not given. */
export async function openInput(file: string | undefined): Promise<Readable> {
  if (file === undefined && process.stdin.isTTY) throw new UsageError('Name a file, or pipe one in.');
  if (file === undefined || file === '-') return process.stdin;
  const handle = await open(file).catch((error: unknown) => {
    throw new UsageError(`The file cannot be read: ${explain(error)}`);
  });
  if ((await handle.stat()).isDirectory()) throw new UsageError(`${file} is a folder, not a file.`);
  return handle.createReadStream({ highWaterMark: 2 ** 20 });
}
