engine_sources += files('unicode_text.cpp')

if get_option('intl')
  engine_sources += files('cache.cpp', 'collator.cpp', 'date_layout.cpp', 'date_patterns.cpp', 'date_time_format.cpp',
    'date_writer.cpp', 'display_names.cpp', 'duration_format.cpp', 'icu_calendar.cpp', 'icu_calls.cpp', 'intl.cpp',
    'language_tag.cpp', 'list_format.cpp', 'locale.cpp', 'locale_data.cpp', 'negotiation.cpp', 'number_format.cpp',
    'number_options.cpp', 'number_writer.cpp', 'options.cpp', 'parts.cpp', 'plain_layout.cpp', 'plural_rules.cpp',
    'relative_time_format.cpp', 'segmenter.cpp')
else
  engine_sources += files('without_intl.cpp')
endif
