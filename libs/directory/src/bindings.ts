import type { Realm } from '@aviso/contracts';
import { type Session, statement } from '@aviso/database';

/** No tenant has this id. Its revision is that of the binding schemas, so one statement reads it with the realms'. */
export const CATALOGUE_REALM: Realm = { tenantId: '', environment: 'live' };

/** A schema that events of one type must fit. */
export interface Binding {
  /** In lower case. */
  readonly type: string;
  /** As JSON. */
  readonly schema: string;
}

const READ_BINDINGS = statement<Binding>(
  'read-bindings',
  'SELECT type, schema FROM subscriptions.published_bindings ORDER BY type',
);

export function readBindings(session: Session): Promise<Binding[]> {
  return session.run(READ_BINDINGS);
}
