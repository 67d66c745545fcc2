export const providerOf = (modelName: string): string => modelName.slice(0, modelName.indexOf('/')).toLowerCase();

export const sameProvider = (a: string, b: string): boolean => providerOf(a) === providerOf(b);
