import { Search } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation, useNavigate, useSearchParams } from 'react-router';
import { addressOf } from '../address/address';
import { withParams } from '../api/client';
import { say } from '../language/language';
import { onSubmit } from '../parts/form';
import { useSession } from '../session/session';

/** The staff's search of all tenants, which is on every page. */
export function SearchBox(): ReactNode {
  const { realm } = useSession();
  const navigate = useNavigate();
  const [params] = useSearchParams();
  const searched = (useLocation().pathname === '/search' && params.get('q')) || '';
  const label = say('Find in all tenants', 'Buscar en todos los clientes');

  function submit(form: FormData): void {
    const page = withParams('/search', { q: String(form.get('q')).trim() });
    // Leaving a tenant loads the panel afresh, as every change of realm does.
    if (realm) location.assign(addressOf(undefined, page));
    else void navigate(page);
  }

  return (
    <form role="search" aria-label={label} className="search-box" onSubmit={onSubmit(submit)}>
      <Search />
      <input
        key={searched}
        name="q"
        aria-label={label}
        placeholder={say('Company or id', 'Empresa o id')}
        defaultValue={searched}
        enterKeyHint="search"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        required
      />
    </form>
  );
}
