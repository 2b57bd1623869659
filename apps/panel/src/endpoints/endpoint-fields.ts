import { ApiError, type Endpoint } from '../api/client';
import { say } from '../language/language';

export function wordsOf(text: string): string[] {
  return text.match(/[^\s,;]+/g) ?? [];
}

/** What the form shows for the options that are not plain text or numbers. */
export function textsOf(endpoint: Endpoint | undefined): {
  retries: string;
  headers: string;
  filter: string;
} {
  const { retry_schedule: waits, headers, filter } = endpoint ?? {};
  return {
    retries: waits ? waits.join(', ') || '0' : '',
    headers: Object.entries(headers ?? {})
      .map(([name, value]) => `${name}: ${String(value)}`)
      .join('\n'),
    filter: filter ? JSON.stringify(filter) : '',
  };
}

/** The form as the API takes it. An empty option is null, which means its default. */
export function fieldsOf(form: FormData, events: readonly string[]): object {
  const text = (name: string): string => String(form.get(name) ?? '').trim();
  const number = (name: string): number | null => (text(name) ? Number(text(name)) : null);
  const retries = text('retry_schedule');
  return {
    url: text('url'),
    description: text('description') || null,
    profile: text('profile') || undefined,
    events,
    ordered: form.has('ordered'),
    retry_schedule: retries ? wordsOf(retries.replace(/^0$/, '').replace(/(\d)\s+(?=[a-z])/gi, '$1')) : null,
    timeout_seconds: number('timeout_seconds'),
    rate_limit: number('rate_limit'),
    max_concurrency: number('max_concurrency'),
    headers: readHeaders(text('headers')),
    filter: readFilter(text('filter')),
  };
}

function readHeaders(text: string): Record<string, string> {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return Object.fromEntries(
    lines.map((line) => {
      const [name = '', ...value] = line.split(':');
      if (value.length === 0)
        throw invalid(
          'headers',
          say('Write each header as Name: value.', 'Escribe cada cabecera como Nombre: valor.'),
        );
      return [name.trim(), value.join(':').trim()];
    }),
  );
}

function readFilter(text: string): unknown {
  try {
    return JSON.parse(text || 'null');
  } catch {
    throw invalid('filter', say('The filter is not valid JSON.', 'El filtro no es JSON válido.'));
  }
}

function invalid(field: string, message: string): ApiError {
  return new ApiError(422, { detail: message, errors: [{ field, message }] });
}
