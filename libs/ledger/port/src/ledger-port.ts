import type { Realm, Wake } from '@aviso/contracts';
import { detachFeeds, addOperationalEvents, forgetMail, orderCopyErasures } from '@aviso/ledger-core';
import { accept, type NewEvent } from '@aviso/ledger-intake';
import type { Transaction } from '@aviso/postgres';
import { putFirst } from './put-first';

/** One endpoint, and the realm that it belongs to. */
export interface EndpointInRealm extends Realm {
  readonly endpointId: string;
}

/**
 * All that the subscriptions service may do to the ledger. Each call joins the caller's transaction, so that it commits
 * together with the change that caused it.
 */
export const ledgerPort = {
  /**
   * Stores a test event with one delivery, whatever the endpoint's patterns, ahead of the endpoint's backlog. Send the
   * wakes after the commit.
   */
  async addTestEvent(
    transaction: Transaction,
    { tenantId, environment, endpointId }: EndpointInRealm,
    content: Pick<NewEvent, 'id' | 'type' | 'data'>,
  ): Promise<Wake[]> {
    const event: NewEvent = { ...content, tenantId, environment, kind: 'test' };
    const endpoints = [{ id: endpointId, ordered: false }];
    const { wakes } = await accept(transaction, [[{ event, endpoints, faults: [] }]]);
    return Promise.all(wakes.map((wake) => putFirst(transaction, environment, wake)));
  },

  /** Tells the platform, by an operational event, that an endpoint has been disabled. */
  reportDisabled(transaction: Transaction, endpoint: EndpointInRealm, details: object): Promise<void> {
    return addOperationalEvents(transaction, [{ ...endpoint, type: 'aviso.endpoint.disabled', details }]);
  },

  /** Tells the platform, by an operational event, that a certificate of an endpoint is about to expire, or has. */
  reportExpiringCertificate(
    transaction: Transaction,
    endpoint: EndpointInRealm,
    details: object,
  ): Promise<void> {
    return addOperationalEvents(transaction, [
      { ...endpoint, type: 'aviso.endpoint.certificate_expiring', details },
    ]);
  },

  /**
   * Puts a tenant's events and deliveries out of reach at once. The history service erases them afterwards, and also their
   * copies. It gives the partners, present and former, that got any.
   */
  async forgetTenant(transaction: Transaction, tenantId: string): Promise<string[]> {
    await forgetMail(transaction, tenantId);
    return orderCopyErasures(transaction, await detachFeeds(transaction, tenantId));
  },
};
