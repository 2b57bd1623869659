import { foldText } from '@aviso/contracts';
import type { IncomingRecord } from '@aviso/kafka';
import type { Labels } from './labels';

/** Whether a record has the text anywhere: in its reason, place, key, headers, value or labels. */
export function mentions(copy: IncomingRecord, labels: () => Labels, wanted: string): boolean {
  const needle = fold(wanted);
  const has = (part: Buffer | string | null): boolean => part !== null && fold(String(part)).includes(needle);
  const parts = [copy.key, ...Object.values(copy.headers), copy.value];
  return parts.some(has) || Object.values(labels()).some(has);
}

/** Takes away case and accents, and the escapes with which Python and PHP write `ñ` and `/` in JSON. */
function fold(text: string): string {
  const unescaped = text
    .replace(/\\u([0-9a-f]{4})/gi, (_escape, hex: string) => String.fromCharCode(parseInt(hex, 16)))
    .replaceAll('\\/', '/');
  return foldText(unescaped);
}
