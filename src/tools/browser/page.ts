export class Page {
  isAsking = false;
  constructor(readonly onBlocked: () => void) {}
}
