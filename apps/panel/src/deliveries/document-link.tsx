import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { withParams } from '../api/client';
import { useSession } from '../session/session';
import { useWayBack } from './way-back';

export function DocumentLink({ subject }: { subject: string }): ReactNode {
  const to = useSession().may('events:read')
    ? withParams('/documents', { subject })
    : withParams('/deliveries', { search: subject });
  return (
    <Link className="subtle name" to={to} state={useWayBack()} title={subject}>
      {subject}
    </Link>
  );
}
