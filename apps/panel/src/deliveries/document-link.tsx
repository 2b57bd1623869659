import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withParams } from '../api/client';
import { useSession } from '../session/session';
import type { DocumentName } from '../parts/taxpayer';
import { useWayBack } from './way-back';

export function DocumentLink({ subject, origin_tenant_id }: DocumentName): ReactNode {
  const to = useSession().may('events:read')
    ? withParams('/documents', { subject, origin_tenant_id })
    : withParams('/deliveries', { search: subject, origin_tenant_id });
  return (
    <Link className="subtle name" to={to} state={useWayBack()} title={subject}>
      {subject}
    </Link>
  );
}
