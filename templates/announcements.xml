{% set home = site_url ~ "/benchmarks/" ~ benchmark.slug %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ home }}/announcements</id>
  <title>{{ benchmark.spec.title }}: announcements</title>
  <link rel="self" href="{{ home }}/announcements.atom"/>
  <link rel="alternate" type="text/html" href="{{ home }}/announcements"/>
  <author><name>The organisers of {{ benchmark.spec.title }}</name></author>
  <updated>{{ announcements[0].created_at.isoformat() if announcements else "1970-01-01T00:00:00Z" }}</updated>
  {% for each in announcements %}
  <entry>
    <id>{{ home }}/announcements#{{ each.id }}</id>
    <title>{{ each.text|markdown(benchmark.slug)|striptags|truncate(100, end="…") }}</title>
    <link rel="alternate" type="text/html" href="{{ home }}/announcements#{{ each.id }}"/>
    <updated>{{ each.created_at.isoformat() }}</updated>
    <content type="html">{{ each.text|markdown(benchmark.slug, site_url)|forceescape }}</content>
  </entry>
  {% endfor %}
</feed>
