import { useLocation } from 'react-router';

interface WayBack {
  /** The query of the list of deliveries that the reader came from. */
  readonly listQuery?: string;
}

/** The state to give a link that leads away from the list of deliveries, so that the way back keeps its filters. */
export function useWayBack(): WayBack {
  const { pathname, search, state } = useLocation();
  return { listQuery: /^\/deliveries\/?$/.test(pathname) ? search : (state as WayBack | null)?.listQuery };
}
