import { EVIDENCE_FORMAT, EVIDENCE_VERSION, type EvidenceScope } from '@aviso/client';
import { isObject } from '@aviso/contracts';
import { UsageError } from '../../process/failure';
import type { FileProblem, Words } from '../words/words';
import { readLines, type TextLine } from './lines';

/** An evidence file is read as a stream, from the line after its header. Any other file is small, and is read whole. */
export type OpenedFile =
  | {
      readonly kind: 'evidence';
      readonly scope: EvidenceScope;
      readonly lines: AsyncGenerator<TextLine, void>;
    }
  | { readonly kind: 'text'; readonly text: string };

const LONGEST_TEXT = 2 ** 20;

export function unusable(problem: FileProblem, file: string, words: Words): UsageError {
  return new UsageError(words.problems[problem](file));
}

export async function openFile(file: string, words: Words): Promise<OpenedFile> {
  const lines = readLines(file, () => unusable('too_large', file, words));
  const { value: first } = await lines.next();
  const header = parseObject(first?.text ?? '');
  if (header?.kind === 'header' && header.format === EVIDENCE_FORMAT) {
    if (header.version === EVIDENCE_VERSION && isObject(header.scope))
      return { kind: 'evidence', scope: header.scope, lines };
    await lines.return();
    throw unusable(header.version === EVIDENCE_VERSION ? 'reformatted' : 'newer_format', file, words);
  }

  let text = first?.text ?? '';
  for await (const line of lines) if ((text += `\n${line.text}`).length > LONGEST_TEXT) break;
  if (text.includes('\0')) throw unusable('not_utf8', file, words);
  if (text.includes(`"${EVIDENCE_FORMAT}"`)) throw unusable('reformatted', file, words);
  if (text.length > LONGEST_TEXT) throw unusable('too_large', file, words);
  return { kind: 'text', text };
}

/** Undefined unless the text is a JSON object. */
export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
