import { ArrowLeft } from 'lucide-react';
import { type ReactNode, useSyncExternalStore } from 'react';
import { say } from '../language/language';
import { returnUrl } from './link-wishes';

/** It names the host and not the brand, because any tenant's key can make a link with any `return_url`. */
export function ReturnLink({ className }: { className: string }): ReactNode {
  const url = useSyncExternalStore(returnUrl.subscribe, returnUrl.get);
  if (!url) return null;
  const { hostname } = new URL(url);
  return (
    <a className={className} href={url} target="_top">
      <ArrowLeft />
      {say(`Back to ${hostname}`, `Volver a ${hostname}`)}
    </a>
  );
}
