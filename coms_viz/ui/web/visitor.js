// Remembers whose uploads are whose, in a cookie that only this server sees.

export default function ({ data }) {
  document.cookie = `${data.name}=${data.secret}; path=/; max-age=31536000; samesite=lax`;
}
