import { useEffect, useState } from 'preact/hooks';

/** It lies in the fragment, so that a link keeps the token of the address. */
export interface Place {
  readonly page: string;
  readonly id: string;
}

export const linkTo = (page: string, id = ''): string => `#${new URLSearchParams({ [page]: id })}`.replace(/=$/, '');

function here(): Place {
  const [[page, id] = ['overview', '']] = new URLSearchParams(location.hash.slice(1));
  return { page, id };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(here);
  useEffect(() => addEventListener('hashchange', () => setPlace(here())), []);
  return place;
}
