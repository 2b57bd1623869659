import { CircleAlert, CircleCheck, Inbox, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ApiError, isKeyUsed } from '../api/client';
import type { Read } from '../api/queries';
import { say } from '../language/language';
import { Explanation } from './api-text';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';
const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, plain: Info };

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status">
      <span className="spinner" />
      {say('Loading…', 'Cargando…')}
    </div>
  );
}

/** Stands in for a value that `known` does not give: one that is still being read, or could not be read. */
export function Unknown({ query }: { query: Pick<Read<unknown>, 'error'> }): ReactNode {
  return (
    <span className="unknown">
      {query.error ? say('Unknown', 'Se desconoce') : say('Checking…', 'Comprobando…')}
    </span>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <Inbox />
      {children}
    </div>
  );
}

function headlineOf(error: ApiError): string {
  const { status, problem } = error;
  if (problem.code === 'endpoint_disabled')
    return say(
      'The endpoint is disabled. Enable it first.',
      'El endpoint está desactivado. Actívalo primero.',
    );
  if (problem.code === 'endpoint_deleted')
    return say('The endpoint has been deleted.', 'El endpoint fue eliminado.');
  if (isKeyUsed(error))
    return say(
      'Your earlier try did go through, though its answer was lost. Look at what it did before you send this too.',
      'Tu intento anterior sí se realizó, aunque se perdió la respuesta. Revisa el resultado antes de enviar también este.',
    );
  if (status === 412)
    return say(
      'Nothing was done, because the endpoint has just changed. Look at it again first.',
      'No se hizo nada, porque el endpoint acaba de cambiar. Revísalo de nuevo primero.',
    );
  if (status === 403)
    return say('This key or link does not allow that.', 'Esta clave o este enlace no lo permite.');
  if (status === 404)
    return say(
      'That is not in this account and environment.',
      'Eso no existe en esta cuenta y este entorno.',
    );
  if (status === 429)
    return say('Too many requests. Wait a moment.', 'Demasiadas solicitudes. Espera un momento.');
  if (status >= 400 && status < 500) return say('That was not accepted.', 'No se aceptó la solicitud.');
  return say(
    'The service is not answering. Try again shortly.',
    'El servicio no responde. Inténtalo de nuevo en un momento.',
  );
}

/** Shows an error in the reader's language. A headline says what kind it is, and the API's explanation follows. */
export function Failure({
  error,
  retry,
}: {
  error: ApiError | null | undefined;
  retry?: () => unknown;
}): ReactNode {
  if (!error) return null;
  const headline = headlineOf(error);
  return (
    <Notice tone="bad">
      <strong>{headline}</strong>
      <Explanation error={error} headline={headline} />
      {retry && <button onClick={retry}>{say('Try again', 'Reintentar')}</button>}
    </Notice>
  );
}

interface LoadedProps<Data> {
  readonly query: Read<Data> & { refetch: () => unknown };
  readonly children: (data: Data) => ReactNode;
}

/** What was read before stays in sight when reading it again fails. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: LoadedProps<Data>): ReactNode {
  return (
    <>
      <Failure error={error} retry={() => refetch()} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}
