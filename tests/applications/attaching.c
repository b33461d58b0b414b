#include <jni.h>
#include <pthread.h>

static void *find(void *argument) {
    JavaVM *vm = argument;
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    jclass found = (*env)->FindClass(env, "attaching/Main$Unloaded");
    jobject kept = found ? (*env)->NewGlobalRef(env, found) : NULL;
    (*vm)->DetachCurrentThread(vm);
    return kept;
}

JNIEXPORT jclass Java_attaching_Main_findOnNativeThread(JNIEnv *env, jclass main) {
    JavaVM *vm;
    pthread_t thread;
    void *found;
    (*env)->GetJavaVM(env, &vm);
    pthread_create(&thread, NULL, find, vm);
    pthread_join(thread, &found);
    return found;
}
