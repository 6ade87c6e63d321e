"""The site: it stores, schedules, authorises and shows what `scoring` computes."""
