import { say } from '../language/language';
import type { Column } from './table';

/** In a partner's account, an event, its deliveries and its document name the taxpayer that they were copied from. */
export interface FromOrigin {
  readonly origin_tenant_id?: string | null;
}

/** A subject alone does not name a document there, since two taxpayers may have the same one. */
export interface DocumentName extends FromOrigin {
  readonly subject: string;
}

export const sayTaxpayer = (): string => say('Taxpayer', 'Contribuyente');
export const sayOwnAccount = (): string => say('This account', 'Esta cuenta');

/** The column that says whose each row is. A table with no copy in it has none. */
export function taxpayerColumns<Row extends FromOrigin>(rows: readonly Row[] = []): Column<Row>[] {
  if (!rows.some(({ origin_tenant_id }) => origin_tenant_id)) return [];
  return [
    [
      sayTaxpayer(),
      ({ origin_tenant_id }) => <span className="name">{origin_tenant_id ?? sayOwnAccount()}</span>,
    ],
  ];
}

/** The document that a page's address names, if any. */
export function documentIn(params: URLSearchParams): DocumentName | undefined {
  const subject = params.get('subject');
  return subject ? { subject, origin_tenant_id: params.get('origin_tenant_id') || undefined } : undefined;
}

/** The query that names a document, in the panel's addresses and in the API's. */
export function queryOf({ subject, origin_tenant_id }: DocumentName): {
  subject: string;
  origin_tenant_id?: string;
} {
  return { subject, origin_tenant_id: origin_tenant_id ?? undefined };
}
