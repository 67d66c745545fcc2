import { openInEditor, type Place, viewFile } from '../viewer/viewing.ts';

export const openFile = (place: Place, { keepFocus, inEditor }: { keepFocus: boolean; inEditor: boolean }): void =>
  inEditor ? openInEditor(place) : viewFile({ ...place, keepFocus });
