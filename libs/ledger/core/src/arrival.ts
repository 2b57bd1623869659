/** An SQL condition: some attempt of this delivery succeeded. Aviso 0.1.0 recorded only an attempt's status. */
export function hasArrived(deliveryUuid: string): string {
  return `((SELECT true FROM ledger.attempts
            WHERE delivery_id = ${deliveryUuid} AND coalesce(succeeded, status_code BETWEEN 200 AND 299) LIMIT 1) IS NOT NULL)`;
}
