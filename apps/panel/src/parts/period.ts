/**
 * A bound of the period in the address, as the API takes it. One without an offset is in the reader's zone. Text that is
 * no time is passed on for the API to refuse, because dropping it would show a wider list under the same address.
 */
export function toInstant(text: string | null): string | undefined {
  return text ? (new Date(text).toJSON() ?? text) : undefined;
}

/** The same bound as a `datetime-local` input holds it, with seconds only if it has any. */
export function toInputValue(text: string | null): string {
  const time = new Date(text ?? '');
  if (Number.isNaN(time.getTime())) return '';
  const pad = (value: number, digits = 2): string => String(value).padStart(digits, '0');
  const day = `${pad(time.getFullYear(), 4)}-${pad(time.getMonth() + 1)}-${pad(time.getDate())}`;
  const seconds = time.getSeconds() > 0 ? `:${pad(time.getSeconds())}` : '';
  return `${day}T${pad(time.getHours())}:${pad(time.getMinutes())}${seconds}`;
}
