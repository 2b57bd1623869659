import { type ReactNode, useEffect } from 'react';
import { currentPage } from '../address/place';
import { say } from '../language/language';
import { Doorway } from './doorway';
import { ReturnLink } from './return-link';

/**
 * What a frame shows in place of the sign-in page. Nobody can see a frame's address, so nobody should type a key there.
 * The site is told, so that it can put a new link in the frame. The message can go to any parent, since the browser
 * shows the panel only inside the origins that are allowed.
 */
export function LinkEnded(): ReactNode {
  useEffect(() => parent.postMessage({ type: 'aviso:link-ended', page: currentPage() }, '*'), []);
  return (
    <Doorway title={say('Your session has ended', 'Tu sesión terminó')}>
      <p>{say('Reload this page to go on.', 'Vuelve a cargar esta página para continuar.')}</p>
      <ReturnLink className="button" />
    </Doorway>
  );
}
