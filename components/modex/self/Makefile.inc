plugin_LTLIBRARIES += plugins/mca_modex_self.la
plugins_mca_modex_self_la_SOURCES = %D%/self.c
plugins_mca_modex_self_la_CPPFLAGS = $(COMPONENT_CPPFLAGS)
plugins_mca_modex_self_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_mca_modex_self_la_LIBADD = libmoor.la
