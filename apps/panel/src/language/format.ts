import { locale } from './language';

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ['day', 86_400],
  ['hour', 3_600],
  ['minute', 60],
];

export function count(value: number): string {
  return value.toLocaleString(locale());
}

/** Rounds down, so that one failure in many never shows as 100%. */
export function percent(share: number | null): string {
  return share === null
    ? '–'
    : (Math.floor(share * 1000) / 1000).toLocaleString(locale(), {
        style: 'percent',
        maximumFractionDigits: 1,
      });
}

export function duration(ms: number | null): string {
  if (ms === null) return '–';
  return ms < 1000 ? `${count(Math.round(ms))} ms` : `${count(Math.round(ms / 100) / 10)} s`;
}

export function dateTime(time: string): string {
  return new Date(time).toLocaleString(locale(), { dateStyle: 'medium', timeStyle: 'medium' });
}

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? ['second', 1];
  return new Intl.RelativeTimeFormat(locale(), { numeric: 'auto' }).format(Math.round(seconds / size), unit);
}

/** As a `datetime-local` input holds it. */
export function toLocalInput(timeMs: number): string {
  return new Date(timeMs - new Date(timeMs).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function fromLocalInput(text: string | null): string | undefined {
  return new Date(text ?? '').toJSON() ?? undefined;
}
