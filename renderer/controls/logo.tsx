export function Logo() {
  return (
    <svg width="44" height="44" viewBox="0 0 44 44" aria-hidden="true">
      <rect width="44" height="44" rx="11" fill="var(--accent)" />
      <g stroke="var(--on-accent)" strokeLinecap="round">
        <path d="M13 13v18" strokeWidth="1.5" />
        <path d="M13 13h0M13 22h0M13 31h0" strokeWidth="6" />
        <path d="M21 13h12M21 22h8M21 31h11" strokeWidth="2.5" />
      </g>
    </svg>
  );
}
