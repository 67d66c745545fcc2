import './permissions.css';
import { ShieldQuestionMark } from 'lucide-react';
import type { ReactNode } from 'react';
import { useEffect, useRef, useState } from 'react';
import type { TrustState } from '../../src/protocol/commands/permissions.ts';
import { Button, LinkButton } from '../controls/buttons.tsx';
import { ExactText } from '../controls/exact-text.tsx';
import { attempt } from '../state/alert.ts';
import { call } from '../state/bridge.ts';
import { remember, useView } from '../state/view.ts';
import { usePermissions } from './use-permissions.ts';

/** Counts the entries that are scrolled out of sight below the list's edge. */
function countBelow(list: HTMLElement): number {
  const edge = list.getBoundingClientRect().bottom + 2;
  return [...list.children].filter((entry) => entry.getBoundingClientRect().bottom > edge).length;
}

/** Lists what the project asks to be trusted with. If the list overflows, a link says how much is left to read. */
function TrustRequests({ wants }: { wants: string[] }) {
  const list = useRef<HTMLUListElement>(null);
  const [below, setBelow] = useState(0);
  const [scrolled, setScrolled] = useState(false);
  useEffect(() => {
    const element = list.current;
    if (!element) return;
    const observer = new ResizeObserver(() => setBelow(countBelow(element)));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const turnPage = () => {
    const element = list.current;
    element?.scrollTo({ top: below > 0 ? element.scrollTop + element.clientHeight * 0.8 : 0 });
  };
  return (
    <>
      <ul
        ref={list}
        onScroll={({ currentTarget }) => {
          setBelow(countBelow(currentTarget));
          setScrolled(currentTarget.scrollTop > 0);
        }}
      >
        {wants.map((want) => (
          <li key={want}>
            <ExactText text={want} />
          </li>
        ))}
      </ul>
      {(below > 0 || scrolled) && (
        <p className="trust-more">
          <LinkButton data-repeats onClick={turnPage}>
            {below > 0
              ? `Show ${below} more below, of ${wants.length}`
              : `That is all ${wants.length}. Back to the top`}
          </LinkButton>
        </p>
      )}
    </>
  );
}

function headline({ trusted, changed, wants }: TrustState): string {
  if (wants.length === 0) return trusted ? 'You trust this project.' : 'You have not trusted this project.';
  if (trusted) return 'You trust this project, which turns on:';
  return changed
    ? 'What this project asks for has changed since you trusted it. Trusting it again turns on:'
    : 'This project has settings of its own. Trusting it turns on:';
}

/** `children` are extra buttons. */
export function TrustCard({ trust, children }: { trust: TrustState; children?: ReactNode }) {
  const asks = trust.wants.length > 0;
  return (
    <section className={trust.trusted || !asks ? 'callout trust' : 'callout warning trust'} aria-label="Project trust">
      <ShieldQuestionMark />
      <div className="grow">
        <p>{headline(trust)}</p>
        {asks && <TrustRequests key={trust.hash} wants={[...new Set(trust.wants)]} />}
        <p>Trust {asks && 'also '}lets language servers run the project’s code in the sandbox, to check edits.</p>
        <div className="row">
          {!trust.trusted && (
            <Button onClick={() => attempt(call('project.trust', { trusted: true, hash: trust.hash }))}>
              Trust this project
            </Button>
          )}
          {(trust.trusted || trust.changed) && (
            <Button onClick={() => attempt(call('project.trust', { trusted: false }))}>Withdraw trust</Button>
          )}
          {children}
        </div>
      </div>
    </section>
  );
}

/** The banner shows while the project has untrusted requests. Once dismissed, it returns only if they change. */
export function TrustBanner() {
  const trust = usePermissions().value?.trust;
  const putOff = useView((view) => view.trustPutOff);
  if (!trust || trust.trusted || trust.wants.length === 0 || putOff === trust.hash) return null;
  return (
    <TrustCard trust={trust}>
      <Button title="It stays in Settings, under Permissions" onClick={() => remember('trustPutOff', trust.hash)}>
        Not now
      </Button>
    </TrustCard>
  );
}
